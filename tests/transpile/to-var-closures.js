function attach(buttons) {
  for (let i = 0; i < buttons.length; i++) {
    buttons[i].onclick = function () { alert(i); };
    const label = () => i;
    register({ i, run: () => i });
  }
  for (let button of buttons) {
    let clicks = 0;
    button.onclick = () => clicks++;
  }
  for (let i = 0; i < 3; i++) later(() => i++);
}
