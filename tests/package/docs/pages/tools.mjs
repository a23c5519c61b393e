import assert from "node:assert/strict";
import { callOnce } from "../../support/tools.mjs";

export const EXAMPLES = {
  async "deps.forecasts"(example) {
    const { weather } = await example.inNode({ read: ["weather"] });
    const deps = { forecasts: new Map([["Oslo", "Rain"]]) };
    const { content } = await callOnce(weather, { city: "Oslo" }, { deps });

    assert.equal(content, "Rain");
  },
};
