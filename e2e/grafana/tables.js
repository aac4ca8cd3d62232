// Reads a table panel and Prometheus's answers to its queries on stdin, and prints the rows that Grafana would show.
// @ts-check
const fs = require('node:fs');
const path = require('node:path');
const { JSDOM } = require('jsdom');

const { window } = new JSDOM('', { url: 'http://localhost/' });
Object.assign(globalThis, { window, document: window.document });
globalThis.navigator ??= window.navigator; // Node.js has its own from version 21

console.log = console.info = () => {}; // stdout is for the rows, and a library prints an advertisement

// Only exemplars need the rest of Grafana, which does not load outside a browser.
require.cache[require.resolve('@grafana/runtime')] = /** @type {NodeJS.Module} */ ({ loaded: true, exports: {} });
const grafana = require('@grafana/data');
const { transformV2 } = require(path.join(path.dirname(require.resolve('@grafana/prometheus')), 'result_transformer.cjs'));
const { lastValueFrom } = require('rxjs');

/** @typedef {{metric: Record<string, string>, value: [number, string]}} Series */
/** @typedef {import('@grafana/data').DataFrame} DataFrame */
/** @typedef {{cells: Record<string, string>, links: string[]}} Row */

/**
 * The frames that Grafana's server makes of one instant query.
 * @param {string} refId
 * @param {Series[]} result
 * @returns {DataFrame[]}
 */
function frames(refId, result) {
  if (result.length === 0) {
    return [{ refId, fields: [], length: 0 }];
  }
  return result.map(({ metric, value }) => ({
    refId,
    length: 1,
    meta: { custom: { resultType: 'vector' } },
    fields: [
      { name: 'Time', type: grafana.FieldType.time, config: {}, values: [value[0] * 1000] },
      { name: 'Value', type: grafana.FieldType.number, config: {}, labels: metric, values: [Number(value[1])] },
    ],
  }));
}

/**
 * Grafana's application registers the options that a panel may set, and the transformations.
 * @returns {import('@grafana/data').FieldConfigOptionsRegistry}
 */
function register() {
  grafana.standardTransformersRegistry.setInit(() =>
    [grafana.standardTransformers.mergeTransformer, grafana.standardTransformers.organizeFieldsTransformer,
      grafana.standardTransformers.filterFieldsByNameTransformer, grafana.standardTransformers.orderFieldsTransformer,
      grafana.standardTransformers.renameFieldsTransformer].map((transformation) => ({ ...transformation, transformation })));
  return new grafana.FieldConfigOptionsRegistry(() =>
    ['unit', 'noValue', 'mappings', 'thresholds', 'links'].map((id) => ({ id, path: id, name: id, process: grafana.identityOverrideProcessor, shouldApply: () => true })));
}

/**
 * @param {{targets: {refId: string}[], transformations: object[], fieldConfig: import('@grafana/data').FieldConfigSource}} panel
 * @param {Record<string, Series[]>} answers by refId
 * @returns {Promise<Row[]>}
 */
async function rows(panel, answers) {
  const fieldConfigRegistry = register();
  const response = transformV2({ data: panel.targets.flatMap(({ refId }) => frames(refId, answers[refId])) }, { targets: panel.targets }, {});
  const data = await lastValueFrom(grafana.transformDataFrame(panel.transformations, response.data));
  const tables = grafana.applyFieldOverrides({ data, fieldConfig: panel.fieldConfig, fieldConfigRegistry, theme: grafana.createTheme(), replaceVariables: String });
  if (tables.length > 1) {
    throw new Error(`the queries make ${tables.length} tables, of which Grafana shows one`);
  }
  return tables.flatMap((frame) => Array.from({ length: frame.length }, (_, rowIndex) => {
    const fields = grafana.getFieldDisplayValuesProxy({ frame, rowIndex });
    return {
      cells: Object.fromEntries(frame.fields.map((field) =>
        [grafana.getFieldDisplayName(field, frame), grafana.formattedValueToString(field.display(field.values[rowIndex]))])),
      links: frame.fields.flatMap((field) => field.config.links ?? []).map(({ url }) => url.replace(/\$\{__data\.fields\.(\w+)\}/g, (_, name) => fields[name]?.text)),
    };
  }));
}

const { panel, answers } = JSON.parse(fs.readFileSync(0, 'utf8'));
rows(panel, answers).then((result) => process.stdout.write(JSON.stringify(result)));
