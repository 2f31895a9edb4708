redtag_folder(link USES operations transfer loop mqtt)
