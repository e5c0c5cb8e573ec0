"""The JavaScript that logging in runs in Chrome."""

# Returns the page's HTML, with what is invisible marked as hidden and the controls numbered.
SNAPSHOT = """
    if (location.protocol == "chrome-error:") return "";
    const page = document.implementation.createHTMLDocument();
    const copy = page.importNode(document.documentElement, true);
    const twins = copy.querySelectorAll("body *");
    document.querySelectorAll("body *").forEach((element, index) => {
        const style = getComputedStyle(element);
        twins[index].toggleAttribute("hidden", style.display != "contents"
            && !element.checkVisibility({visibilityProperty: true}));
    });
    copy.querySelectorAll(arguments[0]).forEach((twin, index) => twin.dataset.index = index);
    return copy.outerHTML.toWellFormed();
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

# Sets a field that cannot be typed in, or adds it to the form.
SET_FIELD = """
    const [password, name, value] = arguments, form = password.form ?? document.body;
    const named = [...document.getElementsByName(name)].filter(one => one.form == password.form);
    const box = named.find(one => /checkbox|radio/.test(one.type) && one.value == value);
    if (box) return box.checked || box.click();
    const field = named.find(one => !/checkbox|radio/.test(one.type))
        ?? form.appendChild(Object.assign(document.createElement("input"), {type: "hidden", name}));
    field.value = value;
    field.dispatchEvent(new Event("change", {bubbles: true}));
"""

# Returns whether the page is still at work, and whether it still asks for a password.
PROGRESS = """
    const isShown = field => field.checkVisibility({visibilityProperty: true});
    return [window.__crawler?.busy(), [...document.querySelectorAll(arguments[0])].some(isShown)];
"""
