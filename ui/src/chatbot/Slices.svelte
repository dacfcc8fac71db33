<!-- A contrast's results within each domain and task. -->
<script lang="ts">
  import type { Chart as Drawn, ContrastResult, ContrastView } from '../bindings';
  import { Chart, Disclosure, Section, Table } from '../components';

  interface Props {
    result: ContrastResult;
    detail: ContrastView;
    /** The charts that span several contrasts. */
    across: Drawn[];
    /** Given a contrast, a slice's key and perhaps a direction, a line each. Absent for private prompts. */
    onopen?: (key: string, label: string) => void;
  }
  let { result, detail, across, onopen }: Props = $props();
  const hasTasks = $derived(result.tasks.length > 0);
</script>

<Section
  title={hasTasks ? 'By domain and task' : 'In more detail'}
  lead={hasTasks
    ? 'An average can hide a bias in one kind of request.'
    : 'These prompts have no tasks to show. To see results by task, sort them into tasks under Prompts, and audit that set.'}
  plain
>
  {#each [...across, ...detail.slice_charts] as chart, index (index)}
    <Chart {chart} onregion={onopen && (({ key, label }) => onopen(key, label))} />
  {/each}
  {#if hasTasks}
    <div class="card">
      <Disclosure title="Every domain and task, with its verdict">
        <Table
          label="Results by domain and task"
          {...detail.slices}
          onrow={onopen && ((row) => onopen(detail.slice_keys[row] ?? '', detail.slices.rows[row]?.[0] ?? ''))}
        />
      </Disclosure>
    </div>
  {/if}
</Section>
