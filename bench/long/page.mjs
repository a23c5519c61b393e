import "agentfold";
import { indexedDBStore } from "agentfold/stores";
import { prepare } from "./scenario.mjs";

globalThis.prepared = prepare(indexedDBStore("long"));
