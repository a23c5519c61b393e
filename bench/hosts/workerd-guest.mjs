// The Worker. It answers /WORKLOAD with a sample in wall time: outside Cloudflare, workerd's clock does run.

import { sample } from "../sample/index.mjs";

export default {
  async fetch(request) {
    const workload = new URL(request.url).pathname.slice(1);
    const host = { load: () => import("./contender.mjs"), clock: () => performance.now() };
    try {
      return Response.json(await sample(workload, host));
    } catch (error) {
      return new Response(error.stack, { status: 500 });
    }
  },
};
