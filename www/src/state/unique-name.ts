/** `name`, with a number after `separator` if it is taken. */
export function uniqueName(name: string, taken: string[], separator: string): string {
  let unique = name;
  for (let count = 2; taken.includes(unique); count++) unique = `${name}${separator}${count}`;
  return unique;
}
