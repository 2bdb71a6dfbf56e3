export let present = 1;
