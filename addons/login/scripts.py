"""The JavaScript that logging in runs in Chrome."""

# Returns the page's HTML as it is laid out, shadow roots included. What is invisible is marked as
# hidden, and each control names its form and its place in window.__controls.
SNAPSHOT = r"""
    if (location.protocol == "chrome-error:") return "";
    const page = document.implementation.createHTMLDocument(), formIds = new Map();
    const controls = window.__controls = [];
    const LOOKS = ["opacity", "width", "height", "overflow-y", "position", "left"];
    const idOf = form => formIds.get(form) ?? formIds.set(form, `form${formIds.size}`).get(form);
    const childrenOf = node => node instanceof HTMLSlotElement && node.assignedNodes().length
        ? node.assignedNodes() : (node.shadowRoot ?? node).childNodes;
    const isOffPage = ({right, bottom}) => right + scrollX <= 0 || bottom + scrollY <= 0;
    const isClipped = style => /^rect\(([01]px,? ?){4}\)/.test(style.clip)
        || /^inset\((50|100)%/.test(style.clipPath) || /^matrix\(0, 0,/.test(style.transform);

    const copy = (node, formAround) => {
        const twin = page.importNode(node), controlsBefore = controls.length;
        if (!(node instanceof Element)) return twin;
        if (node instanceof HTMLFormElement) twin.setAttribute("id", idOf(formAround = node));
        const isControl = node.matches(arguments[0]), style = getComputedStyle(node);
        if (isControl) {
            // A component's own field has no form. It stands for the one around the component.
            const form = node.form ?? (node.getRootNode() instanceof ShadowRoot && formAround);
            twin.setAttribute("form", form ? idOf(form) : "");
            twin.dataset.index = controls.push(node) - 1;
        }
        if (!node.matches("script, style, noscript"))
            for (const child of childrenOf(node)) twin.appendChild(copy(child, formAround));
        twin.toggleAttribute("hidden", style.display != "contents"
            && !node.checkVisibility({visibilityProperty: true}));
        if (controls.length > controlsBefore) {  // Python judges the other ways to hide a control
            const isGone = isClipped(style) || isControl && isOffPage(node.getBoundingClientRect());
            const looks = LOOKS.map(name => `${name}: ${style.getPropertyValue(name)}`).join(";");
            twin.setAttribute("style", isGone ? "opacity: 0" : looks);
        }
        return twin;
    };
    return copy(document.documentElement).outerHTML.toWellFormed();
"""

# A script could send the password anywhere. Under this policy Chrome keeps it on the host.
CONFINE = """
    const policy = document.createElement("meta");
    policy.httpEquiv = "Content-Security-Policy";
    policy.content = "form-action 'self'; connect-src 'self'";
    document.head.append(policy);
    addEventListener("securitypolicyviolation", event => {
        if (event.originalPolicy == policy.content) window.__blocked = event.blockedURI;
    });
"""

# Sets a control that cannot be typed in.
SET_CONTROL = """
    const [control, value] = arguments;
    if (/checkbox|radio/.test(control.type)) return control.checked || control.click();
    Object.assign(control, {value, disabled: false});
    for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind, {bubbles: true}));
"""

# Takes the ticks off the boxes that --field names, and adds the fields that the form lacks.
PREPARE_FIELDS = """
    const [password, boxes, missing] = arguments;
    for (const box of boxes) box.checked = false;
    for (const [name, value] of missing) (password.form ?? document.body)
        .appendChild(Object.assign(document.createElement("input"), {type: "hidden", name, value}));
"""

# Takes the button's number, since the page may have replaced it. Returns whether it could click.
PRESS = """
    const button = __controls[arguments[0]];
    const isUsable = button.isConnected && !button.matches(":disabled, [aria-disabled=true]");
    if (isUsable) button.click();  // not with the mouse: a banner may cover it
    return isUsable;
"""

TAKES_KEYS = 'return !arguments[0].matches(":disabled, [readonly]")'

# Returns whether the page is still at work, and whether it still asks for a password.
PROGRESS = """
    const isShown = field => field.checkVisibility({visibilityProperty: true});
    const asks = root => [...root.querySelectorAll(arguments[0])].some(isShown)
        || [...root.querySelectorAll("*")].some(one => one.shadowRoot && asks(one.shadowRoot));
    return [window.__crawler?.busy(), asks(document)];
"""
