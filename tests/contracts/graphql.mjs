// Reads a list of GraphQL requests, and prints what GitHub's schema finds wrong with them.
import { readFileSync } from "node:fs";
import { buildClientSchema, getVariableValues, parse, validate } from "graphql";

const file = new URL("node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
const schema = buildClientSchema(JSON.parse(readFileSync(file, "utf8")), { assumeValid: true });

const faults = JSON.parse(readFileSync(0, "utf8")).flatMap(({ query, variables }) => {
  const document = parse(query);
  const declared = document.definitions[0].variableDefinitions ?? [];
  const values = getVariableValues(schema, declared, variables);
  return [...validate(schema, document), ...(values.errors ?? [])].map((fault) => fault.message);
});
console.log(JSON.stringify(faults));
