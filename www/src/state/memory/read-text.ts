// Reads a file as text, or says why it is none.

export const MAX_FILE_MB = 10;

const ADVICE = "If it is text, save it as UTF-8.";

/** An error's message is the cause, to be shown after the file's name. */
export async function readText(file: Blob): Promise<string> {
  if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`It is larger than ${MAX_FILE_MB} MB.`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("It could not be read. If it is a folder, add the files in it.");
  });
  const text = decode(bytes);
  if (text.includes("\0")) throw new Error(`It is not text: it has NUL characters. ${ADVICE}`);
  if (text.trim() === "") throw new Error("It is empty.");
  return text;
}

function decode(bytes: ArrayBuffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`It is not text: its bytes are not valid UTF-8. ${ADVICE}`);
  }
}
