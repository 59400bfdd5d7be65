import { ChevronDown, type LucideIcon, X } from "lucide-react";
import { useState } from "react";
import {
  Button as AriaButton,
  FieldError,
  Input,
  Label,
  ListBox,
  ListBoxItem,
  Popover,
  SearchField,
  Select as AriaSelect,
  SelectValue,
  TextField as AriaTextField,
  type TextFieldProps,
  ToggleButton,
  ToggleButtonGroup,
} from "react-aria-components";

export function TextField({ label, ...props }: TextFieldProps & { label: string }) {
  return (
    <AriaTextField className="text-field" spellCheck="false" {...props}>
      <Label>{label}</Label>
      <Input />
      <FieldError className="field-error" />
    </AriaTextField>
  );
}

interface QueryFieldProps {
  label: string;
  icon: LucideIcon;
  placeholder: string;
  /** As last applied. */
  value: string;
  onApply: (value: string) => void;
}

/** Applies its text on Enter, and none on Escape. */
export function QueryField({ label, icon: Icon, placeholder, value, onApply }: QueryFieldProps) {
  const [draft, setDraft] = useState({ of: value, text: value });
  // Back and Forward change the value from outside.
  if (draft.of !== value) setDraft({ of: value, text: value });
  return (
    <SearchField
      className="query-field"
      aria-label={label}
      value={draft.text}
      onChange={(text) => setDraft({ of: value, text })}
      onSubmit={(text) => onApply(text.trim())}
      onClear={() => onApply("")}
    >
      <Icon />
      <Input placeholder={placeholder} spellCheck={false} autoComplete="off" />
      {draft.text.trim() !== value && <kbd>Enter</kbd>}
      {draft.text && (
        <AriaButton className="icon-button">
          <X />
        </AriaButton>
      )}
    </SearchField>
  );
}

export interface Choice<Id extends string = string> {
  id: Id;
  label: string;
  icon?: LucideIcon;
  detail?: string;
}

interface ChoiceProps<Id extends string> {
  label: string;
  choices: Choice<Id>[];
  value: Id;
  onChange: (id: Id) => void;
}

/** A choice with an icon shows only that. */
export function Segments<Id extends string>({ label, choices, value, onChange }: ChoiceProps<Id>) {
  return (
    <ToggleButtonGroup
      className="segments"
      aria-label={label}
      disallowEmptySelection
      selectedKeys={[value]}
      onSelectionChange={([id]) => onChange(id as Id)}
    >
      {choices.map(({ id, label, icon: Icon, detail }) => (
        <ToggleButton key={id} id={id} aria-label={Icon && label}>
          {Icon ? <Icon /> : label} {detail && <span className="muted">{detail}</span>}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}

export function Select({ label, choices, value, onChange }: ChoiceProps<string>) {
  return (
    <AriaSelect className="select" value={value} onChange={(id) => onChange(String(id))}>
      <Label className="muted">{label}</Label>
      <AriaButton className="button plain">
        <SelectValue className="clip">{({ selectedText }) => selectedText}</SelectValue>
        <ChevronDown />
      </AriaButton>
      <Popover className="popover" placement="bottom start" maxHeight={420}>
        <ListBox items={choices}>
          {({ label, icon: Icon, detail }) => (
            <ListBoxItem className="option" textValue={label}>
              {Icon && <Icon />}
              <span className="clip">{label}</span>
              {detail && <span className="muted">{detail}</span>}
            </ListBoxItem>
          )}
        </ListBox>
      </Popover>
    </AriaSelect>
  );
}
