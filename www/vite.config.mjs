export default {
  // So that the site works from any folder of any host.
  base: "./",
  build: {
    // Most of the script is the inlined Wasm binary.
    chunkSizeWarningLimit: 1500,
    // React Flow marks its files with "use client", which means nothing without a server.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    // These have `light-dark()`. What stands in for it in older ones cannot follow the theme's button.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
  },
};
