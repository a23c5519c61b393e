// All that `ai` needs of Node's types. With the whole of them, these tests would miss our own types needing any.

declare module "node:http" {
  export class ServerResponse {}
}

declare module "http" {
  export * from "node:http";
}
