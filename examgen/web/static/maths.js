// Without a maths font, as on many phones, Chromium leaves subscripts on the line: w₀ reads "w0".

const LEAST_DROP_EM = 0.1;

const probe = document.createElement("div");
probe.innerHTML = "<math><msub><mi>x</mi><mi>x</mi></msub></math>";
document.body.append(probe);
const [base, index] = [...probe.querySelectorAll("mi")].map((mi) => mi.getBoundingClientRect());
const drop = (index.bottom - base.bottom) / parseFloat(getComputedStyle(probe).fontSize);
document.body.classList.toggle("no-maths-font", drop < LEAST_DROP_EM);
probe.remove();
