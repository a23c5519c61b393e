import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout's absolute path. */
export const root = resolve(fileURLToPath(new URL("../..", import.meta.url)));

const userCache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");

/** Holds installed tools and models. It is outside the checkout so that every clone shares it. */
export const cacheDirectory = resolve(process.env.AGENTFOLD_CACHE || join(userCache, "agentfold"));
