// The Wasm binary, as scripts/build/inline.mjs writes it.

export declare const alphabet: string;
/** Each byte, from the most frequent down. */
export declare const ranking: number[];
export declare const size: number;
export declare const text: string;
