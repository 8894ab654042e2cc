// `when(condition).then(value).otherwise(value)`.

import { typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { typed } from "../../plan/verbs/resolve.js";
import { Expr } from "../expr.js";
import { toTerm } from "../operands.js";
import { conditionsOf, type Predicate } from "./logic.js";
import { type Argument, operand, readArguments } from "./method.js";
import { alike, called, either, literal, valueType } from "./terms.js";

type Branch = readonly [value: Term, condition: Term];

/** The values come before their conditions, so that the first value's column names the result, as in Polars. */
function branched(branches: readonly Branch[], otherwise: Term): Term {
  return macroTerm("when", [...branches.flat(), otherwise], (args, typeOf) => {
    const values = alike(
      args.filter((_, i) => i % 2 === 0),
      typeOf,
    );
    const known = values.map(typeOf).filter(({ id }) => id !== "null");
    const [last, ...earlier] = values
      .map((value) =>
        value.kind === "literal" && value.value === null ? typed({ ...value, type: undefined }, known) : value,
      )
      .reverse();
    return earlier.reduce((rest, value, i) => {
      const condition = args[args.length - 2 - 2 * i];
      const type = valueType(condition, typeOf);
      if (type.id === "bool" || type.id === "null") return either(condition, value, rest);
      throw new BroadheadError("type", `when needs a condition of type bool, not ${typeName(type)}.`);
    }, last);
  });
}

function statementOf(caller: string, given: readonly unknown[]): Term {
  const statement = { ...operand("It is the value of those rows.", "name"), takesObject: true };
  return readArguments(caller, { statement }, given).statement;
}

/** A condition that waits for its value. */
export class When {
  readonly #branches: readonly Branch[];
  readonly #condition: Term;

  /** Only the engine calls this. Start with `when`. */
  constructor(branches: readonly Branch[], conditions: readonly unknown[]) {
    this.#branches = branches;
    this.#condition = conditionsOf("when", conditions)
      .map(toTerm)
      .reduce((all, condition) => called("and_kleene", [all, condition]));
  }

  get [Symbol.toStringTag](): string {
    return "When";
  }

  /**
   * The value where the condition is true. A string names a column, so write text as `bh.lit("text")`.
   * @example bh.when(col("delay").gt(15)).then(bh.lit("late"))
   */
  // biome-ignore lint/suspicious/noThenProperty: It is Polars' name. An `await` gets the error below.
  then(statement: Argument): Then;
  // biome-ignore lint/suspicious/noThenProperty: As above.
  then(...given: unknown[]): Then {
    if (typeof given[0] === "function")
      throw new BroadheadError("type", "This `when` has no value yet. Go on with .then(value).");
    return new Then([...this.#branches, [statementOf("then", given), this.#condition]]);
  }
}

/** An expression that is null where none of its conditions is true. */
export class Then extends Expr {
  readonly #branches: readonly Branch[];

  /** Only the engine calls this. Start with `when`. */
  constructor(branches: readonly Branch[]) {
    super(branched(branches, literal(null)));
    this.#branches = branches;
  }

  /**
   * Another condition, for the rows where no earlier one is true.
   * @example bh.when(col("x").lt(0)).then(-1).when(col("x").gt(0)).then(1).otherwise(0)
   */
  when(...conditions: (Predicate | readonly Predicate[])[]): When {
    return new When(this.#branches, conditions);
  }

  /**
   * The value where no condition is true. A string names a column, so write text as `bh.lit("text")`.
   * @example bh.when(col("delay").gt(0)).then(col("delay")).otherwise(0)
   */
  otherwise(statement: Argument): Expr;
  otherwise(...given: unknown[]): Expr {
    return new Expr(branched(this.#branches, statementOf("otherwise", given)));
  }
}

/**
 * Starts a choice among values. Each row takes the value of its first condition that is true, and a null condition is not
 * true. Several conditions in one call must all hold. Every value is computed for every row, so none may fail in any.
 * @example bh.when(col("delay").gt(15)).then(bh.lit("late")).otherwise(bh.lit("on time"))
 */
export function when(...conditions: (Predicate | readonly Predicate[])[]): When {
  return new When([], conditions);
}
