/** Runs a script's `main`. A failure prints its message, without a stack, and fails the process. */
export async function runCommand(main) {
  try {
    await main();
  } catch (error) {
    console.error(`Error: ${error.message}`);
    process.exitCode = 1;
  }
}
