for (const item of ["tea", "milk"]) await add({ item });
