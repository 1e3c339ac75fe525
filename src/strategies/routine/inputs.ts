// A routine's inputs as a JSON Schema, from how its text uses `input`.
import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { resolved, schemaProperties } from "../../core/schema.js";
import type { ReadyTool } from "../../core/toolbox.js";

/** Some code of a routine. `tool` is given if all of it is that tool's arguments. */
export type Piece = { node: AnyNode; tool?: ReadyTool; optional?: boolean };

/** Places where a missing input is foreseen, as in `input.day ?? "monday"`. */
const TESTS = ["LogicalExpression", "ConditionalExpression", "ChainExpression", "IfStatement", "AssignmentPattern"];

const isInput = (node: AnyNode | null | undefined) => node?.type === "Identifier" && node.name === "input";

function keyName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

function dottedName(node: AnyNode): string {
  if (node.type === "MemberExpression") return `${dottedName(node.object)}.${keyName(node.property, node.computed)}`;
  return node.type === "Identifier" ? node.name : "";
}

export function inferInputs(pieces: readonly Piece[], find: (name: string) => ReadyTool | undefined): JsonObject {
  const types = new Map<string, Json>();
  const required = new Set<string>();
  const add = (name: string | undefined, optional: boolean | undefined, type?: Json) => {
    if (name === undefined) return;
    if (type !== undefined || !types.has(name)) types.set(name, type ?? {});
    if (!optional) required.add(name);
  };
  for (const piece of pieces) {
    ancestor(piece.node, {
      MemberExpression(node, _, around) {
        if (!isInput(node.object)) return;
        const [property, object, call] = (around as AnyNode[]).slice(0, -1).reverse();
        // An input that is passed straight on has the type of the parameter that takes it.
        const tool =
          call?.type === "CallExpression" ? find(dottedName(call.callee)) : object === piece.node && piece.tool;
        const param = property?.type === "Property" ? keyName(property.key, property.computed) : undefined;
        const optional = piece.optional || TESTS.includes(property?.type ?? "");
        add(keyName(node.property, node.computed), optional, tool && param ? parameterType(tool, param) : undefined);
      },
      VariableDeclarator({ id, init }) {
        if (!isInput(init) || id.type !== "ObjectPattern") return;
        for (const one of id.properties) {
          if (one.type === "Property") add(keyName(one.key, one.computed), one.value.type === "AssignmentPattern");
        }
      },
    });
  }
  return { type: "object", properties: Object.fromEntries(types), required: [...required] };
}

/** Only the outer shape, since references and defaults belong to the tool's own schema. */
function parameterType({ schema: { json } }: ReadyTool, param: string): Json | undefined {
  const { type, enum: choices, description } = resolved(schemaProperties(json, json)[param], json);
  const shape = JSON.parse(JSON.stringify({ type, enum: choices, description }));
  return isObject(shape) && type !== undefined ? shape : undefined;
}
