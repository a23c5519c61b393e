/** A JSON Schema of draft 2020-12 or draft-07. */
export type JsonSchema = { readonly [keyword: string]: unknown };

/** The part of Standard Schema and Standard JSON Schema that agentfold uses. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
    readonly jsonSchema: {
      readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown>;
    };
    readonly types?: { readonly output: Output } | undefined;
  };
}

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type StandardResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

/** A JSON Schema, or a schema from a library such as Zod or ArkType that can produce one. */
export type Schema = StandardSchema | JsonSchema;

/** The type of the values that a schema accepts. */
export type Infer<S> = S extends { readonly "~standard": { readonly types?: infer Types } }
  ? NonNullable<Types> extends { readonly output: infer Output }
    ? Output
    : unknown
  : S extends AiSdkSchema<infer Output>
    ? Output
    : FromJsonSchema<S>;

/** What the AI SDK's `jsonSchema` and `zodSchema` make. */
type AiSdkSchema<Output> = { readonly _type: Output; readonly jsonSchema: unknown };

/** As `Infer`, for `parameters`, which may also be the shorthand. */
export type InferArgs<S> = S extends
  | { readonly "~standard": object }
  | AiSdkSchema<unknown>
  | { readonly type: "object" }
  ? Infer<S>
  : string extends keyof S
    ? Record<string, unknown>
    : S extends { readonly type: string }
      ? Record<string, unknown>
      : FromProperties<
          S,
          { [Key in keyof S]: S[Key] extends { readonly required: true } ? Key : never }[keyof S]
        >;

type FromJsonSchema<S> = S extends { readonly const: infer Value }
  ? Value
  : S extends { readonly enum: readonly (infer Value)[] }
    ? Value
    : S extends { readonly type: infer Type }
      ? FromType<Type extends readonly (infer Each)[] ? Each : Type, S>
      : S extends
            | { readonly anyOf: readonly (infer Option)[] }
            | { readonly oneOf: readonly (infer Option)[] }
        ? FromJsonSchema<Option>
        : unknown;

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromType<Type, S> = Type extends keyof Primitives
  ? Primitives[Type]
  : Type extends "array"
    ? (S extends { readonly items: infer Items } ? FromJsonSchema<Items> : unknown)[]
    : Type extends "object"
      ? S extends { readonly properties: infer Properties }
        ? FromProperties<Properties, S extends { readonly required: readonly (infer Key)[] } ? Key : never>
        : Record<string, unknown>
      : unknown;

type FromProperties<Properties, Required> = Flatten<
  { -readonly [Key in keyof Properties & Required]: FromJsonSchema<Properties[Key]> } & {
    -readonly [Key in Exclude<keyof Properties, Required>]?: FromJsonSchema<Properties[Key]>;
  }
>;

type Flatten<T> = { [Key in keyof T]: T[Key] };
