/**
 * llama.cpp's name for a tensor, or undefined if `names` does not list it. `names.model` renames the
 * modules that occur once, and `names.layer` those under `<names.layerPrefix>.<number>`.
 */
export function ggufName(name, names) {
  const [, module, parameter] = name.match(/^(.+)\.(weight|bias)$/) ?? [];
  if (!module) return undefined;
  if (module in names.model) return `${names.model[module]}.${parameter}`;

  const [, prefix, layer, part] = module.match(/^(.+?)\.(\d+)\.(.+)$/) ?? [];
  if (prefix === names.layerPrefix && part in names.layer) {
    return `blk.${layer}.${names.layer[part]}.${parameter}`;
  }
  return undefined;
}
