<!-- The self-test, the words that Evenhand uses, and its keys. -->
<script lang="ts">
  import { Stethoscope } from 'lucide';
  import type { SelfTest } from '../bindings';
  import { Badge, Button, ErrorMessage, Facts, Notice, Section, Table } from '../components';
  import { GLOSSARY } from '../components/glossary';
  import { capitalised } from '../phrases';
  import { Work } from '../work.svelte';

  const checking = new Work();
  let test = $state.raw<SelfTest>();

  const words = Object.entries(GLOSSARY)
    .map(([word, meaning]) => [capitalised(word), meaning] as const)
    .sort(([one], [other]) => one.localeCompare(other));
  const control = navigator.userAgent.includes('Mac OS') ? '⌘' : 'Ctrl';
  const keys = [
    ['Tab, Shift+Tab', 'Move to the next or the previous control'],
    ['Enter, Space', 'Press a button, or open the examples behind a row of a chart'],
    ['Escape', 'Close a dialog or an explanation'],
    [`${control}+N`, 'Start a chatbot audit'],
    [`${control}+O`, 'Open a project'],
    [`${control}+=, ${control}+−`, 'Make the text larger or smaller'],
  ] as const;
</script>

<Section
  title="Check this installation"
  lead="Tests that Evenhand can read spreadsheets, write reports and run a model on this computer. It takes a few seconds, and uses no network."
>
  {#snippet actions()}
    <Button
      icon={Stethoscope}
      busy={checking.busy}
      onclick={async () => (test = await checking.run('self_test', null))}
    >
      Run the self-test
    </Button>
  {/snippet}
  <ErrorMessage error={checking.error} />
  {#if test && !checking.busy}
    <div role="status">
      <Notice tone={test.passed ? 'good' : 'danger'}>
        Evenhand {test.version} ({test.system}) {test.passed ? 'passed every check' : 'failed a check'}.
      </Notice>
    </div>
    <Table label="The checks" columns={['Check', 'Result', 'Detail']}>
      {#each test.checks as { name, passed, detail } (name)}
        <tr>
          <th scope="row">{name}</th>
          <td><Badge tone={passed ? 'good' : 'danger'}>{passed ? 'Passed' : 'Failed'}</Badge></td>
          <td class="detail">{detail}</td>
        </tr>
      {/each}
    </Table>
  {/if}
</Section>
<Section title="Words"><Facts facts={words} /></Section>
<Section title="Keys"><Facts facts={keys} /></Section>
<p class="small muted">
  Evenhand is free software under the MIT licence. The licences of its parts are in NOTICES.txt, which is installed with
  it.
</p>

<style>
  th {
    white-space: nowrap;
  }
  .detail {
    overflow-wrap: anywhere;
  }
</style>
