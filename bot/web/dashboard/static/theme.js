// Runs before the first paint, so that a chosen theme does not flash the other.
"use strict";

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
