import { MAX_RESPONSE_MB } from "../../agent/sandbox/host";
import { LIMITS } from "../../agent/sandbox/run-tool";
import { settings } from "../../state/settings";

export function SandboxNotes() {
  return (
    <details class="hint sandbox-notes">
      <summary>What the code can use</summary>
      <ul>
        <li>
          It runs in a sandbox, in strict mode. Its second argument has <code>signal</code>,{" "}
          <code>callId</code>, <code>scopes</code>, <code>progress</code>, <code>cite</code> and{" "}
          <code>label</code>.
        </li>
        <li>
          <code>fetch</code> sends text, and reads up to {MAX_RESPONSE_MB} MB with <code>text()</code> or{" "}
          <code>json()</code>. The server must allow CORS.
        </li>
        <li>
          There are <code>console</code>, <code>setTimeout</code>, <code>atob</code> and <code>btoa</code>,
          and the basics of <code>URL</code>, <code>URLSearchParams</code>, <code>Headers</code> and{" "}
          <code>AbortController</code>.
        </li>
        <li>
          <code>toLocaleString</code> and its like must be awaited. Otherwise dates are in UTC.
        </li>
        <li>
          There is no <code>Intl</code>, <code>crypto</code>, <code>TextEncoder</code>,{" "}
          <code>setInterval</code>, <code>import</code>, stream or storage.
        </li>
        <li>
          A call ends after {settings.value.timeouts.toolMs / 1000} s, after {LIMITS.cpuMs / 1000} s of
          computing, or at {LIMITS.memoryMb} MB of memory. The first is set under Routing.
        </li>
      </ul>
    </details>
  );
}
