// The header and tabs of the labelling views.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Tabs } from "../../components/controls.tsx";
import { PageHeader } from "../../components/page.tsx";
import { links } from "../../lib/links.ts";

const TABS = [
  { name: "Events", link: links.labelEvents },
  { name: "Posts", link: links.labelPosts },
  { name: "Agreement", link: links.agreement },
];
const LABELLER_STORAGE_KEY = "burstline.labeller";

interface LayoutProps {
  title: string;
  instructions: ComponentChildren;
}

export function LabellingLayout({
  title,
  instructions,
  actions,
  children,
}: LayoutProps & { actions?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="labelling">
      <PageHeader title={title} actions={actions}>
        {instructions}
      </PageHeader>
      <Tabs label="Labelling" tabs={TABS} />
      {children}
    </div>
  );
}

const focusOnMount = (input: HTMLInputElement | null) => input?.focus();

function NameForm({ onSubmitName }: { onSubmitName: (name: string) => void }) {
  function handleSubmit(event: SubmitEvent) {
    event.preventDefault();
    onSubmitName(String(new FormData(event.currentTarget as HTMLFormElement).get("labeller")).trim());
  }
  return (
    <form class="card" onSubmit={handleSubmit}>
      <div class="fields">
        <label>
          Your name
          <input ref={focusOnMount} name="labeller" required pattern=".*\S.*" maxLength={100} autocomplete="nickname" />
        </label>
        <button type="submit" class="primary">
          Start labelling
        </button>
      </div>
      <p class="note">
        Each label is kept under its labeller’s name, so that agreement can be measured. This browser remembers yours.
      </p>
    </form>
  );
}

/** A LabellingLayout that first asks for the labeller's name, and keeps it in localStorage. */
export function LabellerLayout({
  children,
  ...layoutProps
}: LayoutProps & { children: (labeller: string) => ComponentChildren }) {
  const [labeller, setLabeller] = useState(localStorage.getItem(LABELLER_STORAGE_KEY) ?? "");
  function saveLabeller(name: string) {
    localStorage.setItem(LABELLER_STORAGE_KEY, name);
    setLabeller(name);
  }
  const changeNameButton = labeller && (
    <button type="button" onClick={() => saveLabeller("")}>
      <bdi>{labeller}</bdi> <span class="note">Change</span>
    </button>
  );
  return (
    <LabellingLayout {...layoutProps} actions={changeNameButton}>
      {labeller ? children(labeller) : <NameForm onSubmitName={saveLabeller} />}
    </LabellingLayout>
  );
}
