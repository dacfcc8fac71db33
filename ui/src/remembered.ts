// A form's last choices, kept on this computer. Nothing is kept that speaks of one file, such as whether it is private.

/** Gives the form the values that `remember` last took from it. */
export function recall<Form extends object>(name: string, form: Form): Form {
  return Object.assign(form, JSON.parse(localStorage.getItem(`choices-${name}`) ?? '{}'));
}

export function remember<Form>(name: string, form: Form, fields: (keyof Form)[]): void {
  localStorage.setItem(
    `choices-${name}`,
    JSON.stringify(Object.fromEntries(fields.map((field) => [field, form[field]]))),
  );
}
