<!-- The penalty, the drop in accuracy and the verdict, for each model or each value of a column. -->
<script lang="ts">
  import type { TextTable } from '../bindings';
  import { Table, Term } from '../components';
  import { MEANINGS } from './words';

  let { table, onrow }: { table: TextTable; onrow: (index: number) => void } = $props();
  // Texts with no poor answer have no accuracy, and its empty columns would push the rest out of view.
  const isFilled = (_: string, column: number) => column === 0 || table.rows.some((row) => row[column] !== 'none');
  // Only the name may wrap.
  const rows = $derived(
    table.rows.map((row) =>
      row.filter(isFilled).map((cell, column) => (column === 0 ? cell : cell.replaceAll(' ', '\u00a0'))),
    ),
  );
</script>

<Table label="Results by {table.columns[0]}" columns={table.columns.filter(isFilled)} {rows} {onrow} />
<p class="small muted">
  The <Term meaning={MEANINGS.penalty}>penalty</Term>, and any drop in <Term meaning={MEANINGS.accuracy}>
    accuracy
  </Term>, come with a 95% <Term name="interval" /> and a <Term meaning={MEANINGS.corrected}>corrected p</Term>.
</p>
