import type { MemoryHit } from "agentfold/memory";
import { Code, Labels } from "../controls";

const percent = new Intl.NumberFormat("en", { style: "percent" });

export function Hits({ hits }: { hits: MemoryHit[] }) {
  return (
    <ol class="hits" aria-label="Hits">
      {hits.map((hit, index) => (
        <Hit key={hit.id} hit={hit} rank={index + 1} />
      ))}
    </ol>
  );
}

function Hit({ hit, rank }: { hit: MemoryHit; rank: number }) {
  const { words = [], similarity } = hit.explanation ?? {};
  const wordsTotal = words.reduce((sum, { score }) => sum + score, 0);
  return (
    <li class="card">
      <div class="row">
        <span class="hint">{rank}</span>
        <strong class="ellipsis">{hit.title ?? "A note"}</strong>
        <Labels scopes={hit.scopes} />
        <span class="score">Score {hit.score.toFixed(2)}</span>
      </div>
      <Code>{hit.text}</Code>
      <dl class="shares">
        {words.map(({ word, score }) => (
          <Share key={word} kind="word" name={`“${word}”`} fraction={score / wordsTotal}>
            {`${score.toFixed(2)} · ${percent.format(score / wordsTotal)}`}
          </Share>
        ))}
        {similarity !== undefined && (
          <Share kind="similarity" name="Similarity" fraction={Math.max(0, similarity)}>
            {similarity.toFixed(2)}
          </Share>
        )}
      </dl>
    </li>
  );
}

interface ShareProps {
  kind: "word" | "similarity";
  name: string;
  fraction: number;
  children: string;
}

function Share({ kind, name, fraction, children }: ShareProps) {
  return (
    <div class={kind}>
      <dt class="ellipsis">{name}</dt>
      <dd>
        <span class="track">
          <span class="bar" style={{ width: `${100 * fraction}%` }} />
        </span>
        <span class="bar-time">{children}</span>
      </dd>
    </div>
  );
}
