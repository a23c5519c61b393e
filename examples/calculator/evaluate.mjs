// Evaluates arithmetic by recursive descent, with one function for each rule:
//
//   sum     = product (("+" | "-") product)*
//   product = signed (("*" | "/" | "%") signed)*
//   signed  = ("+" | "-") signed | power
//   power   = atom ("^" signed)?
//   atom    = number | "(" sum ")"
//
// So -2^2 is -4, and 2^3^2 is 512. A model reads the errors, so each says what to correct.

import { tokenize } from "./tokenize.mjs";

// Bounds the depth of the recursion.
const MAX_LENGTH = 1000;

const OPERATIONS = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / nonZero(right),
  "%": (left, right) => left % nonZero(right),
  "^": (left, right) => left ** right,
};

/** The value of an expression such as "2 * (3 + 4)". Throws unless that is a finite number. */
export function evaluate(expression) {
  if (expression.length > MAX_LENGTH) throw new Error(`The expression is over ${MAX_LENGTH} characters.`);

  const tokens = tokenize(expression);
  const value = sum(tokens);
  if (tokens.length > 0) throw expected("an operator", tokens);
  return withoutRoundingNoise(value);
}

function sum(tokens) {
  return leftToRight(tokens, ["+", "-"], product);
}

function product(tokens) {
  return leftToRight(tokens, ["*", "/", "%"], signed);
}

function signed(tokens) {
  if (accept(tokens, "-")) return -signed(tokens);
  if (accept(tokens, "+")) return signed(tokens);
  return power(tokens);
}

function power(tokens) {
  const base = atom(tokens);
  return accept(tokens, "^") ? apply("^", base, signed(tokens)) : base;
}

function atom(tokens) {
  if (tokens[0]?.kind === "number") return finite(Number(tokens.shift().text));
  if (!accept(tokens, "(")) throw expected('a number or "("', tokens);

  const value = sum(tokens);
  if (!accept(tokens, ")")) throw expected('an operator or ")"', tokens);
  return value;
}

function leftToRight(tokens, operators, operand) {
  let value = operand(tokens);
  while (operators.includes(tokens[0]?.kind)) {
    const operator = tokens.shift().kind;
    value = apply(operator, value, operand(tokens));
  }
  return value;
}

/** Consumes the next token if it is of this kind. */
function accept(tokens, kind) {
  const matches = tokens[0]?.kind === kind;
  if (matches) tokens.shift();
  return matches;
}

function expected(what, [next]) {
  const found = next ? `found "${next.text}" at position ${next.position}` : "the expression ended";
  return new Error(`Expected ${what}, but ${found}.`);
}

function apply(operator, left, right) {
  return finite(OPERATIONS[operator](left, right));
}

function nonZero(divisor) {
  if (divisor === 0) throw new Error("Cannot divide by zero.");
  return divisor;
}

function finite(value) {
  if (Number.isNaN(value)) throw new Error("The result is not a real number.");
  if (!Number.isFinite(value)) throw new Error("The result is too large.");
  return value;
}

/** Makes 0.1 + 0.2 give 0.3: a double is good for 15 decimal digits. */
function withoutRoundingNoise(value) {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15));
}
