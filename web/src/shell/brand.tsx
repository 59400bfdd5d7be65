export function Brand() {
  return (
    <span className="brand">
      <img src="icon.svg" alt="" />
      Bergy
    </span>
  );
}
