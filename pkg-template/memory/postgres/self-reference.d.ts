// ../postgres.ts imports this name for its effect alone. The name leads into pkg/, which a first build does not have.
declare module "agentfold/memory";
