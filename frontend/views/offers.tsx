/** A server's resources, its prompts or its skills. */
import { useSignal } from "@preact/signals";
import type { Form, OfferKind } from "../protocol.ts";
import { keyOf } from "../store/store.ts";
import { Badge, Button, counted, ErrorMessage, Hint, Spacer, useStore, Waiting } from "./parts.tsx";
import { CallFormView } from "./call_form.tsx";

const PAGE = 100;

export function Offers({ list }: { list: { server: string; kind: OfferKind } }) {
  const store = useStore();
  const [filter, limit] = [useSignal(""), useSignal(PAGE)];
  const { value: all, problem } = store.library.offers(list.server, list.kind);
  const open = store.openOffers.value[keyOf(list)];
  const isLive = store.kernel.status.value !== "none";
  const matching = (all ?? []).filter(({ name, title, description }) =>
    `${name} ${title} ${description}`.toLowerCase().includes(filter.value.toLowerCase())
  );
  const shown = matching.filter(({ name }, at) => at < limit.value || name === open);
  return (
    <div class="mcpn-tool">
      <div class="mcpn-title">
        <strong class="mcpn-heading">{list.server}: {list.kind}s</strong>
        {all && <Hint>{counted(all.length, list.kind)}</Hint>}
        <Spacer />
        {all && all.length > 10 && (
          <input
            type="search"
            aria-label={`Filter the ${list.kind}s`}
            placeholder="Filter"
            value={filter.value}
            onInput={(event) => filter.value = event.currentTarget.value}
          />
        )}
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
      {!all && !problem && <Waiting what="the list" />}
      <div class="mcpn-offers">
        {shown.map(({ name, title, description, mediaType, form, isWatched }, at) => (
          <div key={`${at} ${name}`} class="mcpn-offer">
            <button
              type="button"
              class="mcpn-offer-head"
              aria-expanded={name === open}
              onClick={() =>
                store.openOffer(list, name === open ? undefined : name)}
            >
              {title && <strong>{title}</strong>} <code>{name}</code>{" "}
              {mediaType && <Badge kind="media">{mediaType}</Badge>}
            </button>
            {description && <div class="mcpn-hint mcpn-prose">{description}</div>}
            {name === open && !isLive && <Arguments form={form} />}
            {name === open && isLive && (
              <CallFormView target={{ ...list, name }} form={form} isWatched={isWatched} />
            )}
          </div>
        ))}
      </div>
      {shown.length < matching.length && (
        <Button
          look="quiet"
          onPress={() => limit.value += 5 * PAGE}
        >
          Show more: these are {shown.length} of {matching.length}
        </Button>
      )}
    </div>
  );
}

/** In place of a form, on a page that can send nothing. Each argument is text. */
function Arguments({ form }: { form: string | null }) {
  const shapes: Form = JSON.parse(form ?? "[]");
  const root = shapes[0]?.controls[0];
  if (root?.kind !== "object") return <Hint>It takes no arguments.</Hint>;
  return (
    <ul aria-label="Arguments">
      {root.fields.map(({ name, shape, required }) => (
        <li key={name}>
          <code>{name}</code> {required ? "(required)" : "(optional)"}{" "}
          {shapes[shape].description || shapes[shape].title}
        </li>
      ))}
    </ul>
  );
}
