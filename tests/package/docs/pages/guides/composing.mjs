import assert from "node:assert/strict";
import { claudeCalls, claudeSays, textsSent } from "../../support/given.mjs";

export const EXAMPLES = {
  async "researcher.asTool"(example) {
    const replies = [
      claudeCalls("research", { input: "Sky colour" }),
      claudeSays("Rayleigh scattering."),
      claudeSays("Air scatters blue light."),
    ];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "Notes: Rayleigh scattering.\nAir scatters blue light.\n");
    assert.deepEqual(textsSent(requests[1]), ["Sky colour"]);
  },

  async "translate.run"(example) {
    const repeat = (request) => claudeSays(`${request.body.system[0].text} ${textsSent(request)}`);
    const { printed } = await example.inNode({ replies: repeat });

    assert.equal(printed, "Translate into French. Good morning\nTranslate into German. Good morning\n");
  },

  async "headline.run"(example) {
    const replies = [claudeSays("We move to Bergen on Monday"), claudeSays("Bergen on Monday")];
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "Bergen on Monday\n");
  },

  async "summarise.run"(example) {
    const refusal = Response.json({ error: { message: "Too rude" } }, { status: 400 });
    const replies = (request) => (/broke/.test(textsSent(request)) ? refusal : claudeSays("Fine."));
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "Failed: bad_request\nFine.\n");
  },

  async "refundAll.run"(example) {
    const { printed } = await example.inNode();

    assert.match(printed, /ok: true, value: 'Refunded order 1'.*ok: true, value: 'Refunded order 2'/s);
  },
};
