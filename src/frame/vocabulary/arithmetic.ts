import { type DataType, isDecimal, isFloating, isInteger, types } from "../../arrow/type.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { type Argument, type Method, method, operand } from "./method.js";
import { alike, called, castAs, type TypeOf, valueType } from "./terms.js";

/** `add` is Arrow's function, which means the same. */
export interface Arithmetic<Self> {
  /**
   * The difference. Integers wrap on overflow.
   * @example flights.withColumns({ gained: col("departureDelay").sub(col("arrivalDelay")) })
   */
  sub(other: Argument): Self;
  /**
   * The product. Integers wrap on overflow.
   * @example flights.withColumns({ km: col("distance").mul(1.609) })
   */
  mul(other: Argument): Self;
  /**
   * The quotient, which for integers is a float64: 90 by 60 is 1.5. A zero divisor then gives an infinity or NaN.
   * @example flights.withColumns({ hours: col("delay").truediv(60) })
   */
  truediv(other: Argument): Self;
  /**
   * The quotient rounded down: -90 by 60 is -2. For integers, a zero divisor gives null.
   * @example flights.groupBy({ hour: col("minute").floordiv(60) })
   */
  floordiv(other: Argument): Self;
}

type Operation = (operands: Term[], given: DataType[], typeOf: TypeOf) => Term;

function arithmetic(name: string, operation: Operation): Method {
  return method({ other: operand("The right operand.") }, (value, { other }) =>
    macroTerm(name, [value, other], (args, typeOf) => {
      const counted = args.map((arg) => (typeOf(arg).id === "bool" ? castAs(arg, types.int64, typeOf) : arg));
      const operands = alike(counted, typeOf);
      return operation(
        operands,
        operands.map((term) => valueType(term, typeOf)),
        typeOf,
      );
    }),
  );
}

const truediv: Operation = (operands, given, typeOf) => {
  const areWhole = given.every((type) => isInteger(type) || type.id === "null");
  return called("divide", areWhole ? operands.map((term) => castAs(term, types.float64, typeOf)) : operands);
};

const floordiv: Operation = (operands, given) => {
  if (given.some(isFloating)) return called("floor", [called("divide", operands)]);
  if (!given.some(isDecimal)) return called("floordiv", operands);
  return called("divide", [called("subtract", [operands[0], called("modulo", operands)]), operands[1]]);
};

export const arithmetics: Record<keyof Arithmetic<unknown>, Method> = {
  sub: arithmetic("sub", (operands) => called("subtract", operands)),
  mul: arithmetic("mul", (operands) => called("multiply", operands)),
  truediv: arithmetic("truediv", truediv),
  floordiv: arithmetic("floordiv", floordiv),
};
