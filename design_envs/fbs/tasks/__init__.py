"""FBS-v0, FBSAssist-v0 and FBSDesign-v0."""
