redtag_folder(link USES operations loop mqtt)
