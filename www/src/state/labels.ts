export const LABELS_PLACEHOLDER = "none, or: pii, hr";

/** Every field of labels is read by this, so that a label that one gives is one that another can clear. */
export function parseLabels(text = ""): string[] {
  const labels = text.split(",").map((label) => label.normalize().replace(/\s+/g, " ").trim());
  return [...new Set(labels.filter(Boolean))];
}
