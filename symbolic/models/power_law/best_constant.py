def lemmas(o): return []
