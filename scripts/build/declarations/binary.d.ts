// The types of what ../../build.mjs generates.

export const hex: string;
