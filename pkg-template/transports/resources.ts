import type { TransportRequest } from "../types/transport.js";

/** The one object of this class that the request's run has. It is closed when the run ends. */
export function resourceOf<Resource extends { close(): Promise<void> }>(
  { resources }: TransportRequest,
  Kind: new () => Resource,
): Resource {
  if (!resources.has(Kind)) resources.set(Kind, new Kind());
  return resources.get(Kind) as Resource;
}
