SELECT shuffle(600);
