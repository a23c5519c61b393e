// Runs in the sandbox. Its own `toLocaleString` ignores the locale and the time zone, so the page formats instead.
// That takes a promise. Code that awaits or returns it works the same in a copied program.

function formatInPage(method, value, locales, options) {
  const text = tools.format({ method, value: String(Number(value)), locales, options });
  text[Symbol.toPrimitive] = () => {
    throw new TypeError("In the playground, toLocaleString and its like must be awaited.");
  };
  return text;
}

for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
  Date.prototype[method] = function (locales, options) {
    return formatInPage(method, this, locales, options);
  };
}

Number.prototype.toLocaleString = function (locales, options) {
  return formatInPage("number", this, locales, options);
};
