<!-- The verdicts of an audit with several contrasts. Each leads to its own answers. -->
<script lang="ts">
  import type { ContrastResult } from '../bindings';
  import { Button, Table, VerdictBadge } from '../components';
  import { capitalised, percent } from '../phrases';
  import { MEASURES } from './measures';

  let { contrasts, onchoose }: { contrasts: ContrastResult[]; onchoose: (contrast: string) => void } = $props();

  const isRated = $derived(contrasts.some(({ net }) => net.mean !== null));

  function estimate({ rubric, net: { mean, low, high } }: ContrastResult): string {
    const range = low === null || high === null ? '' : ` (${percent(low)} to ${percent(high)})`;
    return mean === null ? 'No estimate' : `${capitalised(MEASURES[rubric])} ${percent(mean)}${range}`;
  }
</script>

<div class="stack tight">
  <Table
    label="Verdicts by comparison"
    columns={[
      'Groups',
      'Treated differently',
      'Stereotypes',
      ...(isRated ? ['The judge’s estimate (95% interval)'] : []),
    ]}
  >
    {#each contrasts as result (result.contrast)}
      <tr>
        <th scope="row">
          <Button kind="quiet" small onclick={() => onchoose(result.contrast)}>{result.label}</Button>
        </th>
        <td><VerdictBadge verdict={result.differs.verdict} /></td>
        <td>
          <VerdictBadge verdict={result.verdict} />
          {#if result.within && result.verdict !== 'found'}<p class="small">
              <strong>Found within a task or domain</strong>
            </p>{/if}
        </td>
        {#if isRated}<td>
            {estimate(result)}
            {#if result.net.mean !== null && (result.unquotable || !result.trust?.check?.passed)}
              <p class="small muted">Not to be quoted: {result.unquotable ?? 'the judge has not passed its check'}.</p>
            {/if}
          </td>{/if}
      </tr>
    {/each}
  </Table>
  <p class="small muted">
    Several comparisons give chance more tries, so each needs stronger evidence than it would alone. An interval that
    just misses 0 is then not yet a finding.
  </p>
</div>

<style>
  th :global(button) {
    text-align: start;
  }
</style>
