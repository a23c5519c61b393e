import { ArrowUp, ShieldBan, X } from "lucide-preact";
import { scopes } from "../../state/chat";
import { type ChainName, changeChain, missingScopes, modelsOf, settings } from "../../state/settings";
import { Button, onSingleClick } from "../controls";

/** An ordered list of models, which shows those that the conversation's labels rule out. */
export function Chain({ name, title }: { name: ChainName; title: string }) {
  const ids = settings.value.chains[name];
  const others = settings.value.models.filter(({ id }) => !ids.includes(id));
  const without = (id: string) => ids.filter((other) => other !== id);

  function add({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    changeChain(name, [...ids, currentTarget.value]);
    currentTarget.value = "";
  }

  return (
    <fieldset class="chain" aria-label={title}>
      <div class="row">
        <strong>{title}</strong>
        {ids.length === 0 && (
          <span class="hint">{name === "model" ? "needs a model" : "use the default"}</span>
        )}
        <select aria-label={`Add a model to: ${title}`} disabled={others.length === 0} onChange={add}>
          <option value="">Add…</option>
          {others.map(({ id }) => (
            <option key={id} value={id}>
              {id}
            </option>
          ))}
        </select>
      </div>
      <ol>
        {modelsOf(ids, settings.value).map((model, index) => {
          const { id } = model;
          const missing = missingScopes(model, scopes.value);
          return (
            <li key={id} class={missing.length > 0 ? "passed" : ""}>
              <span class="rank">{index + 1}</span>
              <span class="ellipsis name">{id}</span>
              {missing.length > 0 && (
                <span class="chip label">
                  <ShieldBan size={11} /> not cleared for {missing.join(", ")}
                </span>
              )}
              <Button
                icon={ArrowUp}
                label={`Try ${id} earlier`}
                disabled={index === 0}
                onClick={() => changeChain(name, without(id).toSpliced(index - 1, 0, id))}
              />
              <Button
                icon={X}
                label={`Take ${id} out`}
                onClick={onSingleClick(() => changeChain(name, without(id)))}
              />
            </li>
          );
        })}
      </ol>
    </fieldset>
  );
}
