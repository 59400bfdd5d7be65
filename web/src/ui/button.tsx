import { Check, Copy, type LucideIcon } from "lucide-react";
import { useEffect, useState } from "react";
import {
  Button as AriaButton,
  type ButtonProps,
  Tooltip,
  TooltipTrigger,
} from "react-aria-components";

interface Props extends Omit<ButtonProps, "children" | "className"> {
  tone?: "plain" | "primary" | "danger";
  icon?: LucideIcon;
  children: string;
}

export function Button({ tone = "plain", icon: Icon, children, ...props }: Props) {
  return (
    <AriaButton className={`button ${tone}`} {...props}>
      {Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

type IconProps = Omit<Props, "children" | "tone"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...props }: IconProps) {
  return (
    <TooltipTrigger delay={400}>
      <AriaButton className="icon-button" aria-label={label} {...props}>
        <Icon />
      </AriaButton>
      <Tooltip className="tooltip" offset={6}>
        {label}
      </Tooltip>
    </TooltipTrigger>
  );
}

/** `what` ends the label "Copy ...". */
export function CopyButton({ text, what }: { text: string; what: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [isCopied]);
  // Over plain HTTP from another machine there is no clipboard, and the text must be selected.
  if (!isSecureContext) return null;
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? "Copied" : `Copy ${what}`}
      onPress={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
    />
  );
}
