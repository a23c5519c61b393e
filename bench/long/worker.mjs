import "agentfold";
import { durableObjectStore } from "agentfold/stores";
import { prepare } from "./scenario.mjs";

export class Host {
  #prepared;

  constructor(state) {
    this.state = state;
  }

  async fetch(request) {
    this.#prepared ??= prepare(durableObjectStore(this.state.storage));
    const send = await this.#prepared;
    return Response.json(await send(...(await request.json())));
  }
}

export default { fetch: (request, env) => env.Host.getByName("only").fetch(request) };
