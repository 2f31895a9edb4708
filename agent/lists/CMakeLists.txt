redtag_folder(lists USES rules)
