outer_loop: for (let i = 0, temp_i = 1, i_2 = 2; should_break; is_first_iteration++) later(() => i);
