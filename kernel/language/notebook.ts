// The notebook as TypeScript sees it. Each cell is a module that exports its names, and that imports each name it uses
// from the cell that declared it last. So a name can be redeclared, and a check reads only the cells that matter.

import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as TypeScript from "typescript";
import { wordsIn } from "../cells/syntax.js";
import { packageFolder } from "../paths.js";
import { parseCell, TARGET, ts } from "./transpile.js";

/** The declarations of one of the package's modules, or its source in a checkout that has not emitted them. */
function typesOf(module: string): string {
  const declarations = join(packageFolder, "dist", `${module}.d.ts`);
  return existsSync(declarations) ? declarations : join(packageFolder, `${module}.ts`);
}

const OPTIONS: TypeScript.CompilerOptions = {
  ...TARGET,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  lib: ["lib.es2023.d.ts", "lib.esnext.disposable.d.ts"],
  types: ["node"],
  typeRoots: [dirname(dirname(createRequire(import.meta.url).resolve("@types/node/package.json")))],
  paths: { broadhead: [typesOf("src/index")], "broadhead:globals": [typesOf("kernel/globals")] },
  strict: true,
  // Notebooks leave most types unsaid.
  noImplicitAny: false,
  useUnknownInCatchVariables: false,
  allowImportingTsExtensions: true,
  noEmit: true,
  skipLibCheck: true,
};

/** How a cell gets each name that it has without an import. */
const GLOBALS: [string, string][] = [
  ["bh", 'import * as bh from "broadhead";'],
  ["col", 'import { col } from "broadhead";'],
  ...["py", "display", "prompt", "comms", "widgets"].map((name): [string, string] => [
    name,
    `import { ${name} } from "broadhead:globals";`,
  ]),
];

/** Each top-level name, and whether it is a variable that later cells can assign. */
function declarationsIn(source: string): Map<string, boolean> {
  const found = new Map<string, boolean>();
  const bind = (name: TypeScript.Node | undefined, assignable: boolean): void => {
    if (name && ts.isIdentifier(name)) found.set(name.text, assignable);
    else name?.forEachChild((part) => bind((part as TypeScript.NamedDeclaration).name, assignable));
  };
  for (const node of parseCell(source).statements) {
    if (ts.isVariableStatement(node)) {
      const { declarations, flags } = node.declarationList;
      for (const { name } of declarations) bind(name, !(flags & ts.NodeFlags.Const));
    } else if (ts.isImportDeclaration(node)) {
      const { name, namedBindings } = node.importClause ?? {};
      bind(name, false);
      bind(namedBindings && ts.isNamespaceImport(namedBindings) ? namedBindings.name : namedBindings, false);
    } else bind((node as TypeScript.DeclarationStatement).name, false);
  }
  return found;
}

/** A cell being written or checked. */
export interface Draft {
  readonly file: string;
  /** Where the cell starts in the file. */
  readonly start: number;
}

export class Notebook {
  /** The variables that now hold a Table or a Column. */
  handles: ReadonlyMap<string, string> = new Map();
  readonly service: TypeScript.LanguageService;
  readonly #folder: string;
  readonly #draft: string;
  readonly #texts = new Map<string, string>();
  /** For each name, the statement that brings it into a cell. */
  readonly #providers = new Map(GLOBALS);

  constructor(folder: string) {
    this.#folder = folder;
    this.#draft = join(folder, "__cell.ts");
    const readFile = (file: string): string | undefined => this.#texts.get(file) ?? ts.sys.readFile(file);
    this.service = ts.createLanguageService({
      getCompilationSettings: () => OPTIONS,
      getScriptFileNames: () => [this.#draft],
      getScriptVersion: (file) =>
        this.#texts.get(file) ??
        (file.includes("/node_modules/") ? "" : String(statSync(file, { throwIfNoEntry: false })?.ctimeMs)),
      getScriptSnapshot(file) {
        const text = readFile(file);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
      getCurrentDirectory: () => folder,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      fileExists: (file) => this.#texts.has(file) || ts.sys.fileExists(file),
      readFile,
      readDirectory: ts.sys.readDirectory,
      directoryExists: ts.sys.directoryExists,
      getDirectories: ts.sys.getDirectories,
      realpath: ts.sys.realpath,
    });
  }

  names(): string[] {
    return [...this.#providers.keys()];
  }

  #prelude(source: string, own: ReadonlyMap<string, boolean>): string {
    const provide = (name: string): string =>
      this.handles.has(name)
        ? `declare let ${name}: import("broadhead").${this.handles.get(name)};`
        : (this.#providers.get(name) ?? "");
    return `${[...wordsIn(source)].map((name) => (own.has(name) ? "" : provide(name))).join("")}\n`;
  }

  add(source: string): void {
    const own = declarationsIn(source);
    const module = `./__cell${this.#texts.size}.ts`;
    // Under other names, in case the cell has exports of its own.
    const exports = [...own.keys()].map((name) => `${name} as cell$${name}`);
    this.#texts.set(join(this.#folder, module), `${this.#prelude(source, own)}${source}\n;export { ${exports} };`);
    for (const [name, assignable] of own) {
      const variable = `declare let ${name}: typeof import("${module}").cell$${name};`;
      this.#providers.set(name, assignable ? variable : `import { cell$${name} as ${name} } from "${module}";`);
    }
  }

  draft(source: string): Draft {
    const prelude = this.#prelude(source, declarationsIn(source));
    this.#texts.set(this.#draft, prelude + source);
    return { file: this.#draft, start: prelude.length };
  }
}
