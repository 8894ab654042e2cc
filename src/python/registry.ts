// The registry in Python's terms. broadhead.compute is made from this when it is used, and its stubs at build time.

import { typeName } from "../arrow/type.js";
import { methodName } from "../frame/call.js";
import { sharedNames } from "../frame/vocabulary/shared-names.js";
import type { Declaration } from "../functions/declaration.js";
import { declarations } from "../functions/index.js";
import { type OptionField, snakeCase } from "../functions/options.js";

export interface PythonOption {
  readonly name: string;
  readonly kind: OptionField["kind"];
  readonly doc: string;
  readonly required: boolean;
  readonly choices?: readonly string[];
  /** Null also where it is no plain value. */
  readonly default: unknown;
}

export interface PythonFunction {
  readonly name: string;
  readonly kind: Declaration["kind"];
  readonly doc: string;
  readonly args: readonly string[];
  /** Its name as a method of columns and expressions, if it is one. */
  readonly method?: string;
  readonly signatures: readonly string[];
  readonly optionsClass?: string;
  readonly options: readonly PythonOption[];
  /** The keywords, and the values given by position, that give its method Polars' behaviour. */
  readonly polarsWords?: readonly string[];
  readonly polarsValues?: readonly string[];
}

function plainDefault({ kind, default: value }: OptionField): unknown {
  if (kind === "type" && value) return typeName(value as Parameters<typeof typeName>[0]);
  return ["boolean", "string"].includes(typeof value) || Number.isFinite(value) ? value : null;
}

export function pythonFunctions(): PythonFunction[] {
  return Array.from(declarations.values(), (declaration) => {
    const { name, kind, doc, args, signatures, options, limit } = declaration;
    return {
      name,
      kind,
      doc: limit ? `${doc} ${limit}` : doc,
      args,
      method: methodName(declaration) && name.replace(/^hash_/, ""),
      signatures: signatures.map((classes) => `(${classes.join(", ")})`),
      optionsClass: options?.className,
      polarsWords: sharedNames[methodName(declaration) ?? ""]?.words.map(snakeCase),
      polarsValues: sharedNames[methodName(declaration) ?? ""]?.values,
      options: Object.entries(options?.fields ?? {}).map(([name, field]) => ({
        name: snakeCase(name),
        kind: field.kind,
        doc: field.doc,
        required: field.required,
        choices: field.choices,
        default: plainDefault(field),
      })),
    };
  });
}
