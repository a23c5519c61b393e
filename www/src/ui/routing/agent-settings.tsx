import { FIELDS } from "../../state/fields";
import { automaticFold, change, settings, type Timeouts } from "../../state/settings";
import { Field } from "../controls";
import { NumberSetting } from "../setting";

const TIMEOUTS: (keyof Timeouts)[] = ["firstByteMs", "idleMs", "toolMs", "runMs"];

export function AgentSettings() {
  const { system, maxSteps, fold } = settings.value;
  const automatic = automaticFold(settings.value);
  return (
    <>
      <h2>Agent</h2>
      <Field label="System prompt">
        <textarea
          rows={3}
          value={system}
          onInput={(event) => change({ system: event.currentTarget.value })}
        />
      </Field>
      <div class="fields">
        <NumberSetting
          {...FIELDS.maxSteps}
          value={maxSteps}
          onChange={(count) => change({ maxSteps: count })}
        />
        <NumberSetting
          {...FIELDS.atTokens}
          placeholder={`auto: ${automatic.atTokens}`}
          value={fold.atTokens}
          onChange={(atTokens) => change({ fold: { ...fold, atTokens } })}
        />
        <NumberSetting
          {...FIELDS.keepSteps}
          placeholder={`auto: ${automatic.keepSteps}`}
          value={fold.keepSteps}
          onChange={(keepSteps) => change({ fold: { ...fold, keepSteps } })}
        />
      </div>

      <h2>Time-outs, in seconds</h2>
      <div class="fields">
        {TIMEOUTS.map((name) => (
          <Timeout key={name} name={name} />
        ))}
      </div>
    </>
  );
}

function Timeout({ name }: { name: keyof Timeouts }) {
  const { timeouts } = settings.value;
  const ms = timeouts[name];
  return (
    <NumberSetting
      {...FIELDS[name]}
      placeholder={name === "runMs" ? "no limit" : undefined}
      value={ms && ms / 1000}
      onChange={(seconds) =>
        change({ timeouts: { ...timeouts, [name]: seconds && Math.round(seconds * 1000) } })
      }
    />
  );
}
