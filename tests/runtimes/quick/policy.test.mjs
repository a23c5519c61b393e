import { launchChromium } from "../support/browser.mjs";
import { testPolicies } from "../support/policy.mjs";

testPolicies("Chromium", launchChromium);
