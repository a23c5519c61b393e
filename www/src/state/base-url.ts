// A base URL as it may be stored, shown and copied: with a placeholder for each part that could be a credential.

/** The text of each placeholder, as it was in the URL. */
export type HiddenParts = Record<string, string>;

export const PLACEHOLDER = /\bHIDDEN_\d+\b/g;

const LOGIN = /(?<=^[^/]*\/\/)[^/]+(?=@)/;
const PATH_SEGMENT = /(?<=[^/]\/)[^/]+/g;
const TOKEN = /^(sk[-_]|gsk_|xai-|AIza).{16}|^(?=.{24}).*((?=[a-zA-Z]*\d)[a-zA-Z\d]{12}|[a-zA-Z]{24})/;
const KEY_PARAMETER = /^(api[-_]?)?key=/i;
/** A credential can have any name, so all other parameters count as one. */
const PUBLIC_PARAMETER = /^((api[-_])?version|alt)=/i;

/** Works on the text, since a path or a mistyped URL can hold a credential too. */
export function hideSecrets(text: string): { url: string; hidden: HiddenParts; key?: string } {
  const [, address = "", query = ""] = /^([^?#]*)\??([^#]*)/.exec(text) ?? [];
  const hidden: HiddenParts = {};
  const taken = placeholdersIn(text);

  function hide(part: string): string {
    if (!part || taken.includes(part)) return part;
    let number = 1;
    while (taken.includes(`HIDDEN_${number}`)) number++;
    const placeholder = `HIDDEN_${number}`;
    taken.push(placeholder);
    hidden[placeholder] = part;
    return placeholder;
  }

  function hideValue(parameter: string): string {
    if (PUBLIC_PARAMETER.test(parameter)) return parameter;
    // Without a value, the name is the secret, and an equals sign is its padding.
    const [, name = "", value = parameter] = /^([^=]*=)([^=].*)$/.exec(parameter) ?? [];
    return name + hide(value);
  }

  const base = address
    .replace(LOGIN, hide)
    .replace(PATH_SEGMENT, (segment) => (TOKEN.test(segment) ? hide(segment) : segment));
  const parameters = query.split("&").filter(Boolean);
  const keyParameter = parameters.find((parameter) => KEY_PARAMETER.test(parameter));
  const others = parameters.filter((parameter) => parameter !== keyParameter).map(hideValue);
  const key = keyParameter && decoded(keyParameter.replace(KEY_PARAMETER, ""));
  return { url: others.length > 0 ? `${base}?${others.join("&")}` : base, hidden, key };
}

/** A part that is not known is left empty. */
export function revealSecrets(url: string, hidden: HiddenParts): string {
  return url.replace(PLACEHOLDER, (placeholder) => hidden[placeholder] ?? "");
}

export function placeholdersIn(url: string): string[] {
  return url.match(PLACEHOLDER) ?? [];
}

/** Where requests go. The path counts, since the routes of one gateway lead to different vendors. */
export function addressOf(baseURL: string): string {
  const url = URL.parse(baseURL, location.href);
  return url ? url.origin + url.pathname.replace(/\/+$/, "") : baseURL;
}

/** In a key, a plus sign is not a space. */
function decoded(value: string): string {
  return new URLSearchParams(`value=${value.replaceAll("+", "%2B")}`).get("value") ?? value;
}
