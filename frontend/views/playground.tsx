/** A schema or a TypeScript type to edit, beside a value and the two verdicts on it. */
import type { Playground } from "../store/playground.ts";
import { jsonSyntaxIssues } from "./inputs.tsx";
import { Button, CopyButton, ErrorMessage, Hint, Sentence, Spacer, Waiting } from "./parts.tsx";
import { TextEditor } from "./text_editor.tsx";

const MOST_OBJECTIONS = 4;
const NOUNS = { yaml: "schema", typescript: "source" };

export function PlaygroundView({ playground }: { playground: Playground }) {
  const { text, sample, syntaxIssues, language } = playground;
  const title = `Edit the ${NOUNS[language]}`;
  return (
    <div class="mcpn-playground">
      <div>
        <div class="mcpn-field-head">
          <strong>{title}</strong>
          <Spacer />
          {playground.isEdited.value && (
            <>
              <Button look="quiet" onPress={() => playground.undoAll()}>Undo all</Button>
              <CopyButton look="quiet" text={() => playground.cell.value}>
                Copy the edited cell
              </CopyButton>
            </>
          )}
        </div>
        <TextEditor
          label={title}
          language={language}
          text={text.value}
          placeholder=""
          syntaxIssues={syntaxIssues.value.filter(({ line, isFatal }) => line || isFatal)}
          onEdit={(typed) => playground.type("text", typed)}
        />
        {syntaxIssues.value.map(({ message, isFatal }) =>
          isFatal
            ? (
              <ErrorMessage key={message}>
                <Sentence text={message} />
              </ErrorMessage>
            )
            : (
              <div key={message} class="mcpn-tip">
                <Sentence text={message} />
              </div>
            )
        )}
        {playground.isBroken.value && (
          <Hint>The panes show the last {NOUNS[language]} that could be read.</Hint>
        )}
      </div>
      <div>
        <div class="mcpn-field-head">
          <strong>Try a value</strong>
        </div>
        <TextEditor
          label="Try a value"
          language="json"
          text={sample.value}
          placeholder="JSON, for the schema and the compiler to judge"
          syntaxIssues={jsonSyntaxIssues(sample.value)}
          onEdit={(typed) => playground.type("sample", typed)}
        />
        <div class="mcpn-verdicts" aria-live="polite">
          {sample.value.trim() && <Judgement playground={playground} />}
        </div>
      </div>
    </div>
  );
}

/** A verdict is hidden once its schema or value has been edited. */
function Judgement({ playground }: { playground: Playground }) {
  if (playground.isRead.value && playground.isBroken.value) {
    return <Hint>There is no verdict until the {NOUNS[playground.language]} can be read.</Hint>;
  }
  if (!playground.isJudged.value) return <Waiting what="a verdict" />;
  const { verdicts, problem } = playground.judgement.value!;
  if (!verdicts) return <ErrorMessage>{problem}</ErrorMessage>;
  return (
    <>
      <Verdict judge="The schema" objections={verdicts.schema} />
      <Verdict judge="TypeScript" objections={verdicts.typescript} />
      {verdicts.lesson && (
        <div class="mcpn-lesson">
          <Sentence text={verdicts.lesson} />
        </div>
      )}
    </>
  );
}

function Verdict({ judge, objections }: { judge: string; objections: string[] }) {
  const more = objections.length - MOST_OBJECTIONS;
  return (
    <div class="mcpn-verdict" data-accepts={!objections.length}>
      <strong>{judge} {objections.length ? "refuses" : "accepts"} it</strong>
      {objections.slice(0, MOST_OBJECTIONS).map((text) => <div key={text}>{text}</div>)}
      {more > 0 && <div>… and {more} more</div>}
    </div>
  );
}
